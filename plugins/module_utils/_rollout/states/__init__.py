"""One file for each value of `state`. Holds the order of the steps, and leaves the work to the other folders."""
