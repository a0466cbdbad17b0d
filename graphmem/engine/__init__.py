"""Everything that touches Cognee. Only the builder's child process imports `cognee_engine`."""
