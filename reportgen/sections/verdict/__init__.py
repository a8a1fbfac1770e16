"""Page one. Its sentences are worded in `render/`."""
