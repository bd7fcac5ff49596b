"""Reading what users give: specs, files, and their own Python code."""
