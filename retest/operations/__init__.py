"""The jobs that retest does. Each is one call, which takes and gives plain values."""
