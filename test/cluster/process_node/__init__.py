"""The node of `make demo` and `make cluster`. It ignores images, and runs each command as a local process."""
