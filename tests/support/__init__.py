"""Shared test utilities, one module for each job. Import from the modules directly."""
