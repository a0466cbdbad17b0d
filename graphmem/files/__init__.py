"""Import and export. An import goes from `importing` through `readers` to `saving/`."""
