"""Prefix Lab: one real KV cache drives the picture, the stopwatch and the bill."""
