FROM %[1]s AS grader
COPY grader.tar /src/
RUN cd /src && tar -xf grader.tar \
 && %[2]sCGO_ENABLED=0 GOTOOLCHAIN=local go build -mod=readonly -trimpath -ldflags=-s -o /agentpack-grader %[3]s
