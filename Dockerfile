FROM python:3.11-slim

# EXTRAS="[neural,asr]" adds BERT, the attention networks and speech recognition.
ARG EXTRAS=""
ENV COGSPEECH_RESOURCES=/opt/cogspeech DO_NOT_TRACK=1 PREFECT_SERVER_ANALYTICS_ENABLED=false

COPY . /src
RUN pip install --no-cache-dir -c /src/constraints.txt "/src${EXTRAS}" \
    && cogspeech resources \
    && chmod -R a+rX /opt/cogspeech \
    && useradd --create-home cogspeech \
    && install -d -o cogspeech -m 700 /workspace

USER cogspeech
WORKDIR /workspace
