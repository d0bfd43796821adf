"""The advice as others read it: JSON, and the wording that the window and the terminal share."""
