FROM python:3.11-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/searchyard \
    && /opt/searchyard/bin/pip install --no-cache-dir --constraint requirements-dev.txt ".[cluster]"

FROM python:3.11-slim
COPY --from=build /opt/searchyard /opt/searchyard
RUN useradd --system --create-home searchyard && install -d -o searchyard -m 700 /data
USER searchyard
WORKDIR /data
ENV PATH=/opt/searchyard/bin:$PATH SEARCHYARD_DATA_DIR=/data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=30s CMD ["python", "-c", "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/healthz')"]
ENTRYPOINT ["searchyard"]
CMD ["serve", "--host", "0.0.0.0"]
