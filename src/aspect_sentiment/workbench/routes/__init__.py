"""What the page asks of the server. Each action is a call to `Analysis`."""
