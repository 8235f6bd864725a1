"""The tables of a report, each described once. The terminal and the page only lay them out."""
