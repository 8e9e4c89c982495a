RUN cd /opt/agentpack && mkdir services /var/lib/agentpack-services && tar -xf services.tar -C services && rm services.tar \
 && groupadd --system agentpack-services && chgrp -R agentpack-services services && chmod -R 750 services
