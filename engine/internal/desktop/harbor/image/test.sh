#!/bin/sh
exec python3 -IB /tests/grade.py /var/lib/agentpack/home.tar /home/user /logs/verifier
