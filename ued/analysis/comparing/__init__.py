"""Groups runs into methods, and compares them as rows, tables, curves and plots."""
