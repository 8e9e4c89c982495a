#!/bin/sh
exec /usr/bin/agentpack-grader harbor /tests/verify.py /var/lib/agentpack/home.tar /logs/verifier
