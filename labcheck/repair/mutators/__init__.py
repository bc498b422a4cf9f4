"""One generator function for each mutation. None is specific to an exercise.

A mutator takes a site (see `sites`) and yields zero or more alternatives for it, each with the
category of the fault that it would repair. To add one, write the function and list it in `table`.

The generated code may use the names in `environment.MUTANT_BUILTINS`, such as `_mean`, and `_np`.
"""
