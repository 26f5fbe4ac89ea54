"""An outside vLLM or llama.cpp server, in place of the local model."""
