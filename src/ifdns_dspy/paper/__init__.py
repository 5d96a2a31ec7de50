"""IFDNS as the paper describes it, with a file for each stage."""
