"""Files in and out: `importing.import_paths` and `exporting.export`."""
