"""Identification, metrics, the certificate and reports."""
