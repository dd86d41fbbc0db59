"""`assay`: does a model learn? A battery of tests against proper controls, for any simulator."""
