# Serves the model in /repository, which is where an Inference Endpoint puts it. See docs/deployment.md.
FROM python:3.11-slim

ENV PIP_NO_CACHE_DIR=1 HF_HUB_DISABLE_TELEMETRY=1
# First, because the torch on PyPI brings several gigabytes of CUDA. What torch needs comes with the next install.
COPY constraints.txt /tmp/
RUN pip install --no-deps -c /tmp/constraints.txt torch --index-url https://download.pytorch.org/whl/cpu
COPY . /tmp/source
RUN pip install -c /tmp/constraints.txt '/tmp/source[serve]' && rm -r /tmp/source

RUN useradd --create-home --uid 1000 app
USER 1000
WORKDIR /home/app
EXPOSE 8000
# Not in CMD, which any argument of `docker run` would replace.
ENV ASPECT_SENTIMENT_SERVED_MODEL=/repository
ENTRYPOINT ["aspect-sentiment", "serve", "--host", "0.0.0.0"]
