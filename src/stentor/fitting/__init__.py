"""`refine`: fitting a model's values to a task."""
