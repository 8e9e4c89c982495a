#!/bin/sh
exec /usr/bin/python3 -EsB /opt/agentpack/desktop.py apply /solution
