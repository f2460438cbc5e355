"""Reading checkers' reports into runs. Each format has a module, and `read` tells them apart."""
