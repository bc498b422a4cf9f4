"""Render each of the course's figures once, for all the notebooks that pass the same arguments.

The other modules of `run` make one call on each side of the pipe:

    server.create_figure_provider   in the grader: answers a worker's queries from the cache
    client.install_figure_proxies   in the worker: turns calls of the figure functions into queries

On a cache miss, a separate worker that runs no submitted code renders the figure, with
`calls.invoke_encoded_call`. The cache does not change any output: a worker renders a figure itself
if the notebook has changed the style (see style.py), or uses pyplot on that figure.
The cache saves about 30% of the CPU time of grading a notebook of lab 01, and 89% for lab 03.

For the plots that cannot be cached, the fork server calls `axes_pool.fill_axes_pool`.
"""
