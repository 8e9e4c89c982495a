#!/bin/sh
# Harbor's oracle uploads the solution with the modes that it has on the host, which in a private
# dataset shut out the user who must apply it. This call is all that Harbor does as root in between.
if [ "$*" = "+x /solution/solve.sh" ]; then
  /bin/chmod -R a+rX /solution
  # The solution may also replace the state of a service, so the oracle's user gets that.
  [ ! -d /opt/agentpack/services ] || /bin/chown -Rh user /home/user/Services
fi
exec /bin/chmod "$@"
