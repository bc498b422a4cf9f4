"""The course material that is distributed to students, and the metadata generated with it.

starters/             the generated starter notebook of each lab
starter_generator.py  solution notebook -> starter notebook, with checks for leaked answers
notebook_files.py     reads and executes the solutions, and adds the notebook metadata
fingerprint.py        identifies the exercises that a notebook was built for
template_lines.py     distinguishes the starter's lines from a student's
marking_notes.py      the instructor's notes on each written question
launcher.py           launches JupyterLab, with the configuration in settings/
checkout.py           copies source files into a bundle; files/ holds the bundles' templates
handout.py            the installable project for students
autograders.py        the Gradescope zips
site.py, pyodide.py   the static website, and its Python runtime
"""
