---- MODULE SVG ----
LOCAL INSTANCE Integers
LOCAL INSTANCE Sequences
LOCAL INSTANCE TLC
LOCAL Serialize(val, path, options) == PRIMITIVE
LOCAL zeroPadN(n, width) == PRIMITIVE
LOCAL Refuse(reason) == PRIMITIVE

SVGElem(tag, attributes, inside, text) ==
    [attrs |-> attributes, children |-> inside, innerText |-> text, name |-> tag]

\* The geometry wins over an attribute of the same name.
LOCAL Shape(tag, geometry, attributes, text) ==
    SVGElem(tag, [key \in DOMAIN geometry |-> ToString(geometry[key])] @@ attributes, <<>>, text)

Line(x1, y1, x2, y2, attributes) ==
    Shape("line", [x1 |-> x1, y1 |-> y1, x2 |-> x2, y2 |-> y2], attributes, "")
Circle(x, y, radius, attributes) ==
    Shape("circle", [cx |-> x, cy |-> y, r |-> radius], attributes, "")
Rect(x, y, width, height, attributes) ==
    Shape("rect", [x |-> x, y |-> y, width |-> width, height |-> height], attributes, "")
Text(x, y, text, attributes) == Shape("text", [x |-> x, y |-> y], attributes, text)
Image(x, y, width, height, address, attributes) ==
    Shape("image", [x |-> x, y |-> y, width |-> width, height |-> height],
          ("xlink:href" :> address) @@ attributes, "")

Group(inside, attributes) == SVGElem("g", attributes, inside, "")
Svg(inside, attributes) == SVGElem("svg", attributes, inside, "")

SVGDoc(content, x, y, width, height, attributes) ==
    LET Then(n) == " " \o ToString(n)
        frame == [viewBox |-> ToString(x) \o Then(y) \o Then(width) \o Then(height),
                  xmlns |-> "http://www.w3.org/2000/svg"]
    IN  Svg(<<content>>, frame @@ ("xmlns:xlink" :> "http://www.w3.org/1999/xlink") @@ attributes)

SVGElemToString(element) == PRIMITIVE

SVGSerialize(element, prefix, frame) ==
    Serialize(SVGElemToString(element), prefix \o zeroPadN(frame, 3) \o ".svg",
              [charset |-> "UTF-8", format |-> "TXT", openOptions |-> <<>>])

NodeOfRingNetwork(x, y, radius, index, count) == PRIMITIVE
NodesOfDirectedMultiGraph(nodes, edges, options) ==
    Refuse("NodesOfDirectedMultiGraph, which lays out a graph, is not supported")

\* One part in `parts` of the way from one point to the other, rounded towards 0.
PointOnLine(from, to, parts) ==
    LET Along(a, b) ==
            LET scaled == (a * parts + b) - a
            IN  IF scaled * parts >= 0 THEN scaled \div parts ELSE -((-scaled) \div parts)
    IN  [x |-> Along(from.x, to.x), y |-> Along(from.y, to.y)]
====
