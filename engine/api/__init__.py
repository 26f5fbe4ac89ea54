"""The HTTP API that the official SDKs can call."""
