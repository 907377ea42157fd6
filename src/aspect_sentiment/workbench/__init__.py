"""The workbench: the analyst's loop in a browser, over stored analyses."""
