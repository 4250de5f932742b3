"""The engines, which decide a `Model` and give a `Result`."""
