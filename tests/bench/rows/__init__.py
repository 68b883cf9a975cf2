"""The rows of the table. Each is a function that takes the Lab and yields Lines."""
