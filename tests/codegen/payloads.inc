/* The rule; a program; its listings without the rule and with it; one that the rule leaves. */

/* Operands that are in no row yet. */
{SWITCH_NEW_TUPLE, "c= a= b= =abc",
 "c:0= a:1= b:2= c>3 =abc:1",
 "c:2= a:0= b:1= =abc:0",
 "a= b= =a,b"},

/* The row of a result grows to the right. A part of it is used as it stands. */
{SWITCH_ALIGN_ON_ANCHOR, "abc= x= de= =abcd =e =x",
 "abc:0= x:3= de:4= x>6 d>3 =abcd:0 =e:5 =x:6",
 "abc:0= x:5= de:3= =abcd:0 =e:4 =x:5",
 "abcd= =bc"},

/* Two results become one row, unless that would put two live values in a slot. */
{SWITCH_JOIN_TUPLES, "ab= x= cd= =abcd =x",
 "ab:0= x:4= cd:5= c>2 d>3 =abcd:0 =x:4",
 "ab:0= x:4= cd:2= =abcd:0 =x:4",
 "abx= cd= =abcd =x"},

/* A repeated operand keeps others out of the place of its copy. */
{SWITCH_SLOT_FOR_COPY, "a= b= x= =aba =x",
 "a:0= b:1= x:2= x>3 a>2 =aba:0 =x:3",
 "a:0= b:1= x:3= a>2 =aba:0 =x:3",
 "a= b= x= =ab =x"},

/* One move out, for two that are spared. A dead occupant needs none. */
{SWITCH_EVICT, "abc= x=a =xbc =a",
 "abc:0= x:3=a:0 b>4 c>5 =xbc:3 =a:0",
 "abc:0= a>3 x:0=a:0 =xbc:0 =a:3",
 "abc= =a x= =xbc"},

/* Each part is a result as it stands. */
{SWITCH_CHOOSE_SPLIT, "abx= cd= =a|bcd =x",
 "abx:0= cd:4= b>3 =a:0,bcd:3 =x:2",
 "abx:0= cd:3= =ab:0,cd:3 =x:2",
 "a= bcd= =a|bcd"},

/* At either end, but not in the middle. */
{SWITCH_PEEL_CONSTANTS, "a= b= 0= 1= =a|b01",
 "a:0= b:1= 0:2= 1:3= =a:0,b01:1",
 "a:0= b:1= 0:2= 1:3= =ab:0,01:2",
 "a= 1= b= =a|1b"},
{SWITCH_PEEL_CONSTANTS, "a= b= 1= =1a|b",
 "a:1= b:2= 1:0= =1a:0,b:2",
 "a:0= b:1= 1:2= =1:2,ab:0",
 "a= b= 1= =1|ab"},

/* Mostly constants; and a value with many uses, which is five here. */
{SWITCH_LEAVE_ALONE, "x= a= 0= 1= =01a =x",
 "x:0= a:3= 0:1= 1:2= =01a:1 =x:0",
 "x:0= a:1= 0:2= 1:3= a>4 =01a:2 =x:0",
 "a= b= 1= =1ab"},
{SWITCH_LEAVE_ALONE, "b= a= =a =a =a =a =ab",
 "b:1= a:0= =a:0 =a:0 =a:0 =a:0 =ab:0",
 "b:1= a:2= =a:2 =a:2 =a:2 =a:2 b>3 =ab:2",
 "b= a= =a =a =a =ab"},

/* The last payload is computed in the high registers. */
{SWITCH_END_OF_THREAD, "b= a= =^ab",
 "b:1= a:0= a>15 b>16 =ab:15",
 "b:16= a:15= =ab:15",
 "b= a= =ab"},

/* So is a result, unless it is too large for them. */
{SWITCH_END_OF_THREAD, "abcde= =^abcde",
 "abcde:0= a>15 b>16 c>17 d>18 e>19 =abcde:15",
 "abcde:15= =abcde:15",
 "abcdef= =^ab =cdef"},
