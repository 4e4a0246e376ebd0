apiVersion: toolcat.dev/v1alpha1
kind: MCPBackend
metadata:
  name: town-library
spec:
  url: https://library.example.com/v1
  protocol: HTTP
  ## Uncomment what applies. The Secret needs the label toolcat.dev/credential: "true".
  ## key: a key in a header
  # credentials:
  #   headers:
  #   - name: "X-Library-Key"
  #     secretRef: {name: "town-library-credentials", key: key}
  ## old: a key in the query, where toolcat sends no credential
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPBackend
metadata:
  name: town-library-uploads-example-com
spec:
  url: https://uploads.example.com
  protocol: HTTP
  ## Uncomment what applies. The Secret needs the label toolcat.dev/credential: "true".
  ## key: a key in a header
  # credentials:
  #   headers:
  #   - name: "X-Library-Key"
  #     secretRef: {name: "town-library-uploads-example-com-credentials", key: key}
  ## old: a key in the query, where toolcat sends no credential
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPTool
metadata:
  name: town-library.list-books--9bbd
spec:
  name: listBooks
  description: List books
  annotations:
    destructiveHint: false
    idempotentHint: true
    readOnlyHint: true
  inputSchema:
    type: object
    properties:
      from:
        type: integer
      genres:
        type: array
        items:
          type: string
      page_size:
        type: integer
        description: Books on a page.
        exclusiveMinimum: 0
      to:
        type: integer
      where:
        type: object
    additionalProperties: false
  backendRef:
    name: town-library
  http:
    method: GET
    path: /books
    parameters:
    - name: genres
      in: Query
      style: CommaDelimited
    - name: page[size]
      argument: page_size
      in: Query
    - name: where
      in: Query
      style: DeepObject
    - name: Api-Version
      in: Header
      value: "2027-01"
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPTool
metadata:
  name: town-library.books-add
spec:
  name: books_add
  description: POST /books
  annotations:
    idempotentHint: false
    readOnlyHint: false
  inputSchema:
    type: object
    properties:
      title:
        type: string
        examples:
        - Emma
      lendable:
        type: string
        enum:
        - "yes"
        - "no"
      shelf:
        $ref: "#/$defs/Shelf"
    required:
    - title
    additionalProperties: false
    $defs:
      Shelf:
        type: object
        properties:
          above:
            $ref: "#/$defs/Shelf"
          "y":
            type:
            - number
            - "null"
  backendRef:
    name: town-library
  http:
    method: POST
    path: /books
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPTool
metadata:
  name: town-library.delete-books-title
spec:
  name: delete_books_title
  description: DELETE /books/{title}
  annotations:
    destructiveHint: true
    idempotentHint: true
    readOnlyHint: false
  inputSchema:
    type: object
    properties:
      title:
        type: string
    required:
    - title
    additionalProperties: false
  backendRef:
    name: town-library
  http:
    method: DELETE
    path: /books/{title}
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPTool
metadata:
  name: town-library.mend-book
spec:
  name: mend_book
  description: |-
    Deprecated. Mend a book

    Only its holder may.
  annotations:
    destructiveHint: true
    idempotentHint: false
    readOnlyHint: false
  inputSchema:
    type: object
    properties:
      title:
        type: string
      body:
        type: object
        properties:
          title:
            type: string
      title_query:
        type: boolean
    required:
    - title
    additionalProperties: false
  backendRef:
    name: town-library
  http:
    method: PATCH
    path: /books/{title}
    body:
      argument: body
      contentType: application/merge-patch+json
    parameters:
    - name: title
      argument: title_query
      in: Query
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPTool
metadata:
  name: town-library.add-cover
spec:
  name: add_cover
  description: POST /covers
  annotations:
    idempotentHint: false
    readOnlyHint: false
  inputSchema:
    type: object
    properties:
      image:
        type: string
        contentEncoding: base64
      note:
        type: string
    required:
    - image
    additionalProperties: false
  backendRef:
    name: town-library-uploads-example-com
  http:
    method: POST
    path: /covers
    body:
      encoding: Multipart
    parameters:
    - name: image
      in: Body
      style: File
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPTool
metadata:
  name: town-library.add-cover-2
spec:
  name: add_cover_2
  description: PUT /covers
  annotations:
    destructiveHint: true
    idempotentHint: true
    readOnlyHint: false
  inputSchema:
    type: object
    properties:
      body:
        type: string
        contentEncoding: base64
    required:
    - body
    additionalProperties: false
  backendRef:
    name: town-library-uploads-example-com
  http:
    method: PUT
    path: /covers
    body:
      argument: body
      contentType: image/png
      encoding: Binary
---
apiVersion: toolcat.dev/v1alpha1
kind: MCPTool
metadata:
  name: town-library.lend
spec:
  name: lend
  description: POST /loans
  annotations:
    idempotentHint: false
    readOnlyHint: false
  inputSchema:
    type: object
    properties:
      days:
        type: integer
      reader:
        type: object
    additionalProperties: false
  backendRef:
    name: town-library
  http:
    method: POST
    path: /loans
    body:
      encoding: Form
      style: DeepObject
# {Operation: Message:the security scheme "old" is a key in the query, where toolcat sends no credential Skipped:false}
# {Operation:GET /books Message:left out the optional cookie parameter "theme", which is not for a tool to set Skipped:false}
# {Operation:TRACE /books/{title} Message:a tool cannot use the method TRACE Skipped:true}
# {Operation: Message:some operations go to https://uploads.example.com, through the backend town-library-uploads-example-com Skipped:false}
# {Operation:PUT /covers Message:named add_cover_2, since another operation is called add_cover Skipped:false}
# {Operation:DELETE /loans Message:the reference "https://example.com/common.yaml#/components/parameters/all" leads nowhere; only the document and files at or below its directory are read Skipped:true}
# {Operation:GET /loans Message:the required cookie parameter "session" is not for a tool to set Skipped:true}
# {Operation:PUT /loans Message:its body is structured application/xml; only JSON and forms can be written from arguments Skipped:true}
