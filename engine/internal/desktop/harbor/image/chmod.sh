#!/bin/sh
# Harbor's oracle uploads the solution with the modes that it has on the host, which in a private
# dataset shut out the user who must apply it. This call is all that Harbor does as root in between.
[ "$*" != "+x /solution/solve.sh" ] || /bin/chmod -R a+rX /solution
exec /bin/chmod "$@"
