openapi: 3.0.3
info: {title: Town Library, version: "1"}
servers:
- url: https://{branch}.example.com/v1/
  variables: {branch: {default: library}}
paths:
  /books:
    get:
      operationId: listBooks
      summary: List books
      tags: [books]
      parameters:
      - {in: query, name: genres, explode: false, schema: {type: array, items: {type: string}}}
      - {in: query, name: "page[size]", description: Books on a page., schema: {type: integer, minimum: 0, exclusiveMinimum: true}}
      - {in: query, name: where, style: deepObject, schema: {type: object}}
      - {in: query, name: range, schema: {type: object, properties: {from: {type: integer}, to: {type: integer}}}}
      - {in: header, name: Api-Version, required: true, schema: {type: string, enum: ["2027-01"]}}
      - {in: header, name: X-Library-Key, required: true, schema: {type: string}}
      - {in: cookie, name: theme, schema: {type: string}}
      responses:
        "200":
          description: Books.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Book"}}}}
    post:
      operationId: books/add
      tags: [books]
      requestBody: {required: true, content: {application/xml: {}, application/json: {schema: {$ref: "#/components/schemas/Book"}}}}
      responses: {"204": {description: Added.}}
  /books/{title}:
    parameters:
    - {in: path, name: title, required: true, schema: {type: string}}
    patch:
      operationId: mend_book
      deprecated: true
      summary: Mend a book
      description: Only its holder may.
      parameters:
      - {in: query, name: title, schema: {type: boolean}}
      requestBody: {content: {application/merge-patch+json: {schema: {type: object, properties: {title: {type: string}}}}}}
    delete: {}
    trace: {operationId: trace_book}
  /covers:
    servers: [{url: "https://uploads.example.com"}]
    post:
      operationId: add_cover
      requestBody:
        content: {multipart/form-data: {schema: {type: object, required: [image], properties: {image: {type: string, format: binary}, note: {type: string}}}}}
    put:
      operationId: add_cover
      requestBody: {required: true, content: {image/png: {}}}
  /loans:
    post:
      operationId: lend
      requestBody:
        content:
          application/x-www-form-urlencoded:
            encoding: {reader: {style: deepObject}}
            schema: {type: object, properties: {days: {type: integer}, reader: {type: object}}}
    put:
      operationId: lend_xml
      requestBody: {content: {application/xml: {schema: {$ref: "#/components/schemas/Book"}}}}
    get:
      operationId: list_loans
      parameters: [{in: cookie, name: session, required: true}]
    delete:
      operationId: end_loans
      parameters: [{$ref: "https://example.com/common.yaml#/components/parameters/all"}]
components:
  securitySchemes:
    key: {type: apiKey, in: header, name: X-Library-Key}
    old: {type: apiKey, in: query, name: key}
  schemas:
    Book:
      type: object
      required: [id, title]
      properties:
        id: {type: integer, readOnly: true}
        title: {type: string, example: Emma}
        lendable: {type: string, enum: [yes, no]}
        shelf: {$ref: "#/components/schemas/Shelf"}
    Shelf:
      type: object
      properties:
        y: {type: number, nullable: true}
        above: {$ref: "#/components/schemas/Shelf"}
    Unused: {type: string}
