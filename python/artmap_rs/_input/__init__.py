"""From the tables, rows and labels that users hold to what the core takes."""
