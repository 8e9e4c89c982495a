COPY --from=grader /agentpack-grader /usr/bin/
COPY app /opt/agentpack
# The files' modes depend on the driver that built them, and on whether they are private.
RUN cd /opt/agentpack && mkdir seed && tar -xf seed.tar -C seed && rm seed.tar \
 && chmod -R u=rwX,go=rX . \
 && { getent passwd user >/dev/null || useradd --home-dir /home/user --shell /bin/bash user; } \
 && install -d -o user -g "$(id -g user)" /home/user \
 && install -d -m 700 /var/lib/agentpack \
 && { [ ! -e /usr/bin/chromium ] || mv /usr/bin/chromium /usr/bin/chromium.real; } \
 && install -m 755 chromium.sh /usr/bin/chromium \
 && install -m 755 xdotool.sh /usr/local/bin/xdotool \
 && install -m 755 chmod.sh /usr/local/bin/chmod
ENV DISPLAY=:1 LANG=C.UTF-8 TZ=UTC XDG_RUNTIME_DIR=/tmp/agentpack-session DBUS_SESSION_BUS_ADDRESS=unix:path=/tmp/agentpack-session/bus
WORKDIR /home/user
