"""What `CaseTable` is made of: reading cells, sharing proofs between rows, and writing the results."""
