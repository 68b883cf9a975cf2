"""The rollout engine. `engine` picks one of `states`, which plans, executes and asks for the verdict."""
