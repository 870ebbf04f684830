"""Times gfxasm beside LLVM 22. Run `python3 -m bench --help` from the project's root."""
