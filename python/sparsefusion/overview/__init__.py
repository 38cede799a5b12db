"""What the table, the report, the demo and the panel share in showing a band."""
