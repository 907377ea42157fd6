"""From a file of reviews to analysed reviews and their figures."""
