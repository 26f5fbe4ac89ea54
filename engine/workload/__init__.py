"""What a whole workload would cost: planned from a few figures, or replayed from a trace."""
