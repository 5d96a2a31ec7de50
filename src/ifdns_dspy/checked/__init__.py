"""The default method, with a file for each stage. `ruling` and `proved` need no DSPy, and serve rulebooks too."""
