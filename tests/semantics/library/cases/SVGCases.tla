---- MODULE SVGCases ----
EXTENDS Integers, TLC, IOUtils, SVG

Label == SVGElem("text", [font_size |-> "9"], <<>>, "<<1>>")

ASSUME Line(1, 2, 3, 4, [x1 |-> "lost", stroke |-> "red"]).attrs
           = [x1 |-> "1", y1 |-> "2", x2 |-> "3", y2 |-> "4", stroke |-> "red"]
ASSUME Circle(1, 2, 3, <<>>) = SVGElem("circle", [cx |-> "1", cy |-> "2", r |-> "3"], <<>>, "")
ASSUME Rect(1, 2, 3, 4, <<>>).attrs = [x |-> "1", y |-> "2", width |-> "3", height |-> "4"]
ASSUME Text(1, 2, "hi", <<>>) = SVGElem("text", [x |-> "1", y |-> "2"], <<>>, "hi")
ASSUME Image(1, 2, 3, 4, "a.png", <<>>).attrs["xlink:href"] = "a.png"
ASSUME Svg(<<Label>>, <<>>).name = "svg"
ASSUME LET doc == SVGDoc(Label, 0, -1, 20, 30, <<>>)
       IN  doc.attrs.viewBox = "0 -1 20 30" /\ doc.children = <<Label>>
ASSUME SVGElemToString(Group(<<Label>>, <<>>))
           = "<g><text font-size='9'>&lt;&lt;1&gt;&gt;</text></g>"
ASSUME /\ SVGSerialize(Label, "frame", 7).exitValue = 0
       /\ Deserialize("frame007.svg", [format |-> "TXT", charset |-> "UTF-8"]).stdout
              = SVGElemToString(Label)
ASSUME NodeOfRingNetwork(100, 100, 50, 1, 8) = [x |-> 135, y |-> 135]
ASSUME PointOnLine([x |-> 10, y |-> -10], [x |-> 5, y |-> -5], 2) = [x |-> 7, y |-> -7]
ASSUME PointOnLine([x |-> 10, y |-> -10], [x |-> 5, y |-> -5], -2) = [x |-> 12, y |-> -12]
====
