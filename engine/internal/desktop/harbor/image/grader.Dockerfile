COPY test.sh grade.py verify.py /tests/
RUN chmod 755 /tests/test.sh
ENV LANG=C.UTF-8 TZ=UTC
