"""The public filter functions: a module for each family."""
