"""The steps that lead up to the solves, and those that publish. An experiment has its own.

A module here that has a function `run` is also a command: `python -m gaitprior.study MODULE`.
"""
