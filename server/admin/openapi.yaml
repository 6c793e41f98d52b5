openapi: 3.0.3
info:
  title: Insula's admin API
  version: "1"
  description: A call that fails has changed nothing. Later releases may add members to any object.
servers:
  - url: http://127.0.0.1:8081
security:
  - bearer: []
  - basic: []

paths:
  /apps:
    get:
      operationId: listApps
      summary: The apps, by name
      responses:
        "200":
          description: The apps
          content:
            application/json:
              schema:
                type: object
                required: [apps]
                properties:
                  apps: {type: array, items: {$ref: "#/components/schemas/App"}}
        default: {$ref: "#/components/responses/Problem"}

  /apps/{name}:
    parameters: [{$ref: "#/components/parameters/name"}]
    get:
      operationId: showApp
      summary: One app
      responses:
        "200": {$ref: "#/components/responses/App"}
        default: {$ref: "#/components/responses/Problem"}
    put:
      operationId: deploy
      summary: Deploy a WAR or JAR, or replace the app with it
      description: Returns once the version is on disk and serves; 201 if the app is new.
      requestBody:
        required: true
        content:
          application/octet-stream: {schema: {type: string, format: binary}}
      responses:
        "200": {$ref: "#/components/responses/App"}
        "201": {$ref: "#/components/responses/App"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: undeploy
      summary: Stop the app and remove it
      responses:
        "204": {description: It has drained and stopped. Unloading follows by itself}
        default: {$ref: "#/components/responses/Problem"}

  /apps/{name}/rollback:
    parameters: [{$ref: "#/components/parameters/name"}]
    post:
      operationId: rollBack
      summary: Return to a version of its history, and remove the later ones
      parameters:
        - {name: to, in: query, description: By default the one before, schema: {type: integer, minimum: 1}}
      responses:
        "200": {$ref: "#/components/responses/App"}
        default: {$ref: "#/components/responses/Problem"}

  /apps/{name}/stop:
    parameters: [{$ref: "#/components/parameters/name"}]
    post:
      operationId: stop
      summary: Stop the app and keep it. It stays stopped when the daemon restarts
      responses:
        "200": {$ref: "#/components/responses/App"}
        default: {$ref: "#/components/responses/Problem"}

  /apps/{name}/start:
    parameters: [{$ref: "#/components/parameters/name"}]
    post:
      operationId: start
      summary: Start a stopped or failed app
      responses:
        "200": {$ref: "#/components/responses/App"}
        default: {$ref: "#/components/responses/Problem"}

  /apps/{name}/reload:
    parameters: [{$ref: "#/components/parameters/name"}]
    post:
      operationId: reload
      summary: Replace the running version with a fresh copy of itself
      responses:
        "200": {$ref: "#/components/responses/App"}
        default: {$ref: "#/components/responses/Problem"}

  /apps/{name}/logs:
    parameters: [{$ref: "#/components/parameters/name"}]
    get:
      operationId: readLog
      summary: The app's output, up to 4 MiB at a time. It outlives the app
      parameters:
        - {name: tail, in: query, description: The last so many lines, schema: {type: integer, minimum: 0, default: 1000}}
        - {name: after, in: query, description: What has followed the answer with this Log-Cursor, schema: {type: string}}
      responses:
        "200":
          description: The text
          headers:
            Log-Cursor: {description: Where the text ends, schema: {type: string}}
          content:
            text/plain: {schema: {type: string}}
        default: {$ref: "#/components/responses/Problem"}

  /apps/{name}/threads:
    parameters: [{$ref: "#/components/parameters/name"}]
    get:
      operationId: dumpThreads
      summary: The stack traces of the app's threads, as jstack prints them
      responses:
        "200": {$ref: "#/components/responses/Text"}
        default: {$ref: "#/components/responses/Problem"}

  /apps/{name}/loaders:
    parameters: [{$ref: "#/components/parameters/name"}]
    get:
      operationId: listLoaders
      summary: The app's class loader and its parents, each with its jars and folders in the order of its search
      responses:
        "200":
          description: The loaders
          content:
            application/json:
              schema:
                type: object
                required: [loaders]
                properties:
                  loaders:
                    type: array
                    items:
                      type: object
                      required: [name, sources]
                      properties:
                        name: {type: string}
                        sources: {type: array, items: {type: string}}
        default: {$ref: "#/components/responses/Problem"}

  /apps/{name}/classes/{class}:
    parameters:
      - {$ref: "#/components/parameters/name"}
      - {name: class, in: path, required: true, schema: {type: string}, example: org.slf4j.Logger}
    get:
      operationId: findClass
      summary: Which loader and jar a class comes from, and the copies that it shadows. Does not load it
      responses:
        "200":
          description: The class
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: "#/components/schemas/Copy"}
                  - type: object
                    required: [class, shadows]
                    properties:
                      class: {type: string}
                      shadows: {type: array, items: {$ref: "#/components/schemas/Copy"}}
        default: {$ref: "#/components/responses/Problem"}

  /leaks:
    get:
      operationId: listLeaks
      summary: The latest stopped versions that something outside them still held
      responses:
        "200":
          description: The leaks, oldest first
          content:
            application/json:
              schema:
                type: object
                required: [leaks]
                properties:
                  leaks: {type: array, items: {$ref: "#/components/schemas/Leak"}}
        default: {$ref: "#/components/responses/Problem"}

  /gc:
    post:
      operationId: collect
      summary: A full collection, with class unloading
      responses:
        "204": {description: It is done}
        default: {$ref: "#/components/responses/Problem"}

  /metrics:
    get:
      operationId: scrape
      summary: Prometheus's text format. Needs the token only if admin.public_metrics is false
      security: [{}, {bearer: []}, {basic: []}]
      responses:
        "200": {$ref: "#/components/responses/Text"}
        default: {$ref: "#/components/responses/Problem"}

  /healthz:
    get:
      operationId: health
      summary: Whether the daemon answers
      security: []
      responses:
        "200": {$ref: "#/components/responses/Text"}

  /readyz:
    get:
      operationId: readiness
      summary: 200 once every stored and watched app has started or failed to, and until shutdown begins
      security: []
      responses:
        "200": {$ref: "#/components/responses/Text"}
        "503": {$ref: "#/components/responses/Problem"}

  /manager/text/{command}:
    description: Tomcat's Manager protocol. A command that fails is answered with 200 too, and starts with "FAIL - ".
    parameters:
      - name: command
        in: path
        required: true
        schema:
          type: string
          enum: [deploy, undeploy, reload, start, stop, list, sessions, expire, serverinfo, findleaks, threaddump,
                 vminfo, sslReload]
      - {name: path, in: query, schema: {type: string}, example: /shop}
      - {name: version, in: query, schema: {type: string}}
      - {name: update, in: query, schema: {type: boolean}}
      - {name: tag, in: query, schema: {type: string}}
      - {name: war, in: query, description: A file on the server, schema: {type: string}}
      - {name: idle, in: query, description: In minutes, schema: {type: integer, minimum: 0}}
      - {name: statusLine, in: query, schema: {type: boolean}}
    get:
      operationId: managerCommand
      summary: Run a command
      responses:
        "200": {$ref: "#/components/responses/Text"}
        default: {$ref: "#/components/responses/Problem"}
    put:
      operationId: managerUpload
      summary: The command deploy, with the WAR as body
      requestBody:
        required: true
        content:
          application/octet-stream: {schema: {type: string, format: binary}}
      responses:
        "200": {$ref: "#/components/responses/Text"}
        default: {$ref: "#/components/responses/Problem"}

  /:
    get:
      operationId: dashboard
      summary: The dashboard
      responses:
        "200":
          description: The page
          content:
            text/html: {schema: {type: string}}
        default: {$ref: "#/components/responses/Problem"}

  /openapi.yaml:
    get:
      operationId: describe
      summary: This description
      responses:
        "200":
          description: The description
          content:
            application/yaml: {schema: {type: string}}
        default: {$ref: "#/components/responses/Problem"}

components:
  securitySchemes:
    bearer: {type: http, scheme: bearer}
    basic: {type: http, scheme: basic, description: The token is the password of any user name}

  parameters:
    name:
      name: name
      in: path
      required: true
      description: "shop is served at /shop, ROOT at /, and a#b at /a/b; shop##2 is a parallel version of /shop"
      schema: {type: string, maxLength: 128, pattern: "^[A-Za-z0-9_-][A-Za-z0-9_.#-]*$"}

  responses:
    App:
      description: The app
      content:
        application/json: {schema: {$ref: "#/components/schemas/App"}}
    Text:
      description: Text
      content:
        text/plain: {schema: {type: string}}
    Problem:
      description: An RFC 9457 problem document
      content:
        application/problem+json:
          schema:
            type: object
            required: [type, title, status, detail]
            properties:
              type: {type: string}
              title: {type: string}
              status: {type: integer}
              detail: {type: string}
              remedy: {type: string}

  schemas:
    App:
      type: object
      required: [name, path, state, version, versions, history, restarts, limits, usage, requests]
      properties:
        name: {type: string}
        path: {type: string}
        state: {type: string, enum: [starting, running, stopping, stopped, failed, restarting]}
        failure: {type: string, description: Why it is failed or restarting}
        version: {type: integer, nullable: true, description: The one that serves}
        versions: {type: array, items: {$ref: "#/components/schemas/Version"}, description: Those in memory}
        history: {type: array, items: {$ref: "#/components/schemas/Version"}, description: Those kept for rollback}
        restarts: {type: integer, description: After thrashing at a limit}
        limits:
          type: object
          description: Those that are configured
          required: [workers, queued_requests]
          properties:
            workers: {type: integer}
            queued_requests: {type: integer}
            heap_bytes: {type: integer}
            metaspace_bytes: {type: integer}
            direct_memory_bytes: {type: integer}
            threads: {type: integer}
            open_files: {type: integer}
            cpu_cores: {type: number}
            request_seconds: {type: number}
        usage:
          type: object
          nullable: true
          description: Of the version that serves
          properties:
            heap_bytes: {type: integer, description: Garbage included}
            live_bytes: {type: integer, description: As the last marking measured it}
            allocated_bytes: {type: integer}
            metaspace_bytes: {type: integer}
            direct_memory_bytes: {type: integer}
            classes: {type: integer}
            threads: {type: integer}
            open_files: {type: integer}
            cpu_seconds: {type: number}
            limit_hits: {type: object, additionalProperties: {type: integer}}
        requests:
          type: object
          properties:
            total: {type: integer}
            errors: {type: integer, description: With a status of 500 or more}
    Version:
      type: object
      required: [number, deployed_at, bundle_bytes]
      properties:
        number: {type: integer}
        state: {type: string, enum: [starting, serving, draining, stopping, unloading]}
        deployed_at: {type: string, format: date-time}
        bundle_bytes: {type: integer}
    Copy:
      type: object
      required: [loader, source]
      properties:
        loader: {type: string}
        source: {type: string, description: "A jar, a folder, or a module of the JDK"}
    Leak:
      type: object
      required: [app, version, bytes, path, remedy, reclaimed]
      properties:
        app: {type: string}
        version: {type: integer}
        bytes: {type: integer, description: Of heap and Metaspace that it held}
        path: {type: array, items: {type: string}, description: From the GC root}
        remedy: {type: string}
        reclaimed: {type: boolean, description: Whether the VM has taken the memory back}
