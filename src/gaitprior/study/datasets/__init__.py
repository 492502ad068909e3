"""A reader for each public data set that the study is scored against."""
