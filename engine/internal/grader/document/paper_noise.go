package document

// These are the tables of noise for text documents and slides. noise.go says how a row is written.

var (
	docxNoise     = noiseOf(officeNoise, shapeRows, docxRows)
	equationNoise = noiseOf(officeNoise, docxEquationRows)
	pptxNoise     = noiseOf(officeNoise, shapeRows, pptxRows)
	openTextNoise = noiseOf(odfNoise, openTextRows)
	abiwordNoise  = noiseOf(abiwordRows)
)

// shapeRows holds for the shapes of docx and pptx alike.
var shapeRows = []noiseRow{
	{"part:theme", "A theme counts where it is used."},
	{"property[name] PresentationFormat AppVersion", "LibreOffice moves these from the application's properties to those that people add."},
	{"Sources@SelectedStyle,StyleName,Version Sources? part:customXmlProps member:customXml/itemProps", "Word keeps an empty list of sources, and an id for each part of custom XML."},
	{"cNvPr@id docPr@id graphicData@uri stCxn endCxn", "These are ids that an application makes up. A connector counts by where it lies."},
	{"cNvPr@name docPr@name", "An application makes up a name that ends in a number. Any other is read."},
	{"spLocks picLocks grpSpLocks cxnSpLocks graphicFrameLocks cNvSpPr@txBox cNvPicPr@preferRelativeResize nvPr@userDrawn",
		"These say how an editor lets a shape be dragged, and each application sets its own."},
	{`nvSpPr? nvPicPr? nvCxnSpPr? nvGrpSpPr? nvGraphicFramePr? cNvPr? cNvSpPr? cNvPicPr? cNvCxnSpPr? cNvCnPr? cNvGrpSpPr? cNvGraphicFramePr? nvPr? spPr? grpSpPr?
		avLst? gdLst? pathLst? effectLst? srcRect? stretch? fillRect? lum? alphaModFix? tileRect? txBody? lstStyle?`, "These are written whether or not they say anything."},
	{"ahLst cxnLst custGeom/rect gd[name] textAreaLeft textAreaRight textAreaTop textAreaBottom", "These are the handles of a free shape, the points that connectors stick to, and the room for its text."},
	{"@bwMode useLocalDpi blip@cstate blipFill@dpi,rotWithShape gradFill@rotWithShape,flip lin@scaled outerShdw@rotWithShape,algn shadowObscured hiddenFill hiddenLine hiddenEffects",
		"These are hints for printing, packing and turning, and looks that are switched off. LibreOffice drops them."},
	{"ln@cap=flat ln@cmpd=sng ln@algn=ctr round bevel miter headEnd@w,len=med tailEnd@w,len=med",
		"These are a line's defaults, and the joints at its corners, which LibreOffice sets by itself."},
	{`bodyPr@rot=0 bodyPr@vert=horz bodyPr@anchorCtr,upright,fromWordArt,forceAA=0 bodyPr@vertOverflow,horzOverflow=overflow bodyPr@rtlCol,compatLnSpc,spcFirstLastPara
		prstTxWarp@prst=textNoShape fillRect@l,t,r,b=0 path@extrusionOk @descr=`, "These are defaults, and switches for the layout of old versions."},
}

var docxRows = []noiseRow{
	{"@rsidR,rsidRPr,rsidRDefault,rsidP,rsidDel,rsidSect,rsidTr,paraId,textId,anchorId,editId rsids docId sdtPr/id", "These are ids that an application makes up."},
	{"proofErr proofState noProof lastRenderedPageBreak cnfStyle effectExtent fldChar@dirty wrapPolygon @lastValue", "An application works these out as it checks spelling and lays out pages."},
	{"part:fontTable part:stylesWithEffects part:webSettings part:people part:commentsIds part:commentsExtensible part:glossaryDocument divId webHidden",
		"These describe fonts, repeat the styles, list the reviewers, hold the prompts of empty controls, or are for saving as a web page."},
	{"PublishDate Abstract CompanyAddress CompanyPhone CompanyFax CompanyEmail", "These repeat what the controls of a cover page show."},
	{"part:header part:footer", "A header or a footer counts where a page shows it."},
	{"ins@id,author,date del@id,author,date moveFrom@id,author,date moveTo@id,author,date rPrChange@id,author,date pPrChange@id,author,date @dateUtc comment@id,author,date,initials",
		"An application signs a change or a comment with its user and its clock. A comment's author counts if a task requires metadata."},
	{"bookmarkEnd bookmarkStart@id commentRangeStart commentRangeEnd moveFromRangeStart moveFromRangeEnd moveToRangeStart moveToRangeEnd @displacedByCustomXml",
		"A bookmark or a comment counts by its paragraph, since people select different characters for it."},
	{"footnoteRef endnoteRef annotationRef r/separator continuationSeparator footnotePr/footnote endnotePr/endnote", "These stand for a note's own number, and the line above the notes."},
	{"@themeColor,themeTint,themeShade,themeFill,themeFillTint,themeFillShade rFonts@hint pgSz@orient,code", "What is beside them says the same."},
	{"tblW tcW tblLayout wBefore wAfter gridAfter trPr/jc noWrap hideMark", "A table's widths count if a task requires them, and its rows follow it."},
	{`zoom view activeWritingStyle stylePaneFormatFilter stylePaneSortMethod displayBackgroundShape attachedTemplate savePreviewPicture doNotAutoCompressPictures
		defaultImageDpi chartTrackingRefBased shapeDefaults hdrShapeDefaults mathPr themeFontLang clrSchemeMapping decimalSymbol listSeparator
		drawingGridHorizontalSpacing drawingGridVerticalSpacing displayHorizontalDrawingGridEvery displayVerticalDrawingGridEvery embedSystemFonts`,
		"These are the state and the preferences of the editor, and show on no page."},
	{`compat characterSpacingControl noPunctuationKerning kern widowControl snapToGrid overflowPunct kinsoku autoSpaceDE autoSpaceDN adjustRightInd textAlignment
		suppressLineNumbers hyphenationZone anchor@layoutInCell`, "These tune how lines and pages break. LibreOffice writes its own values on each save."},
	{`defaultTabStop@val=720 bidi@val=0 rtl@val=0 cs@val=0 w@val=100 em@val=none effect@val=none specVanish@val=0 wordWrap@val=1 mirrorIndents@val=0
		type@val=nextPage pgNumType@fmt=decimal pgNumType? formProt@val=0 textDirection@val=lrTb vAlign@val=top cols@sep=0 cols? rtlGutter@val=0 @space,shadow,frame=0
		numFmt@val=decimal footnotePr? endnotePr? endnotePr/numFmt@val=lowerRoman lvlJc@val=left lvlJc@val=start suff@val=tab @type=dxa br@clear=none trackRevisions@val=0
		anchor@simplePos,locked=0 anchor@allowOverlap=1 anchor/simplePos pctWidth=0 pctHeight=0 sizeRelH@relativeFrom sizeRelV@relativeFrom sizeRelH? sizeRelV? sdtPr?
		tag@val= calendar@val=gregorian storeMappedDataAs@val=dateTime calcOnExit@val=0 date? dropDownList? comboBox?`,
		"These are defaults."},
	{"lvl@ilvl,tplc,tentative lvl/pStyle sdtPr/rPr sdtEndPr sdtPr/placeholder sdtPr/alias", "These tie a list to its styles, and guide whoever types into a control. LibreOffice drops the last."},
	{"inline@distT,distB,distL,distR nvPicPr/cNvPr nvSpPr/cNvPr wsp/cNvPr grpSp/cNvPr wgp/cNvPr",
		"A drawing within a line has no gaps, and the frame has the drawing's name."},
	{"shapetype shape@id,spid,type,ole,gfxdata rect@id,spid,gfxdata OLEObject@ShapeID,ObjectID object@dxaOrig,dyaOrig imagedata@title style@z-index",
		"These are the ids and templates of old drawings, which an application makes up."},
}

var docxEquationRows = []noiseRow{
	{"ctrlPr rFonts rPr/lang rPr/noProof rPr? @rsidR,rsidRPr", "An application sets an equation in its own font."},
}

var pptxRows = []noiseRow{
	{"part:slideLayout part:slideMaster part:notesMaster part:handoutMaster part:tableStyles sldMasterIdLst notesMasterIdLst handoutMasterIdLst notesSz masterClrMapping clrMapOvr?",
		"Masters, layouts and styles count by what they give a slide."},
	{`part:viewProps sldGuideLst notesGuideLst clrMru prnPr discardImageEditData defaultImageDpi chartTrackingRefBased laserClr showMediaCtrls penClr
		presentation@saveSubsetFonts,autoCompressPictures,showSpecialPlsOnTitleSld,bookmarkIdSeed`, "These are the state and the preferences of the editor, and show on no slide."},
	{"sldId@id fld@id cTn@id,grpId spTgt@spid oleObj@spid,name,imgW,imgH bldLst rowId colId section@id spTree/nvGrpSpPr spTree/grpSpPr sldSz@type", "These are ids and frames that an application makes up."},
	{"part:commentAuthors part:authors cm@authorId,dt,idx cm/pos threadingInfo", "An application signs a comment with its user and its clock, and puts it where there is room."},
	{"rPr@dirty,err,smtClean,smtId,noProof,altLang,bmk", "An application works these out as it checks spelling."},
	{"endParaRPr fld/pPr", "These say how text that is yet to be typed will look."},
	{"rPr@kern,kumimoji,normalizeH pPr@defTabSz,eaLnBrk,latinLnBrk,hangingPunct,fontAlgn sym uFillTx uLnTx", "These tune how lines are set. LibreOffice drops them."},
	{`pPr@rtl=0 tcPr@vert=horz tcPr@anchorCtr=0 tcPr@horzOverflow tblPr@rtl=0 transition@advClick=1 showPr@showNarration showPr@loop=0 showPr@useTimings=1 showPr? present? sldAll?
		presentation@firstSlideNum=1 hlinkClick@tooltip= bgPr@shadeToTitle=0 gridCol@w cond@delay=0 cond@delay=indefinite cond? stCondLst?`, "These are defaults."},
}

// openTextRows holds for odt and odp alike. A style's groups of properties go by such as "text" and "graphic".
var openTextRows = []noiseRow{
	{"member:settings.xml", "It has the view, the printer, and switches for the layout of old versions, which each version writes anew. What protects the document is read."},
	{"@id text@rsid,paragraph-rsid annotation@name annotation-end @start-shape,end-shape,start-glue-point,end-glue-point,targetElement @ref-name",
		"These are ids that an application makes up. A connector counts by where it lies."},
	{"annotation/creator annotation/date creator-initials sender-initials annotation/initials annotation@x,y,width,height change-info",
		"An application signs a change or a comment with its user and its clock. A comment's author counts if a task requires metadata."},
	{"frame@name custom-shape@name page@name table@name", "An application makes up a name that ends in a number. Any other is read."},
	{"handout-master presentation-page-layout master-page/notes master-page/theme notes/page-thumbnail",
		"These are the frames of handouts and notes, and the layouts and colours that the editor offers."},
	{"@use-window-font-color", "Text whose colour is left to the application counts as black."},
	{"bookmark-end", "A bookmark counts by its paragraph, since people select different characters for it."},
	{`soft-page-break text@use-soft-page-breaks member:Pictures/TablePreview connector@d,viewBox graphic@min-height,min-width text-box@min-height,min-width
		@user-transformed list-item/number h/number image@mime-type @cond-style-name`, "An application works these out as it lays out pages."},
	{"table@width,rel-width,margin-left,margin-right,template-name table-columns? table-header-columns? covered-table-cell@style-name,number-columns-repeated",
		"A table's widths count if a task requires them, its template by what that gives the cells, and a covered cell shows nothing."},
	{`@text-style-name,presentation-page-layout-name,control-implementation graphic@protect,move-protect,size-protect forms@automatic-focus,apply-design-mode
		sequence-decls layer-set handle glue-point`, "These say how the editor behaves, and how text that is yet to be typed will look."},
	{`text@letter-kerning,font-family-generic,font-pitch,font-charset,font-style-name,font-family-generic-asian,font-pitch-asian,font-charset-asian,font-style-name-asian
		text@font-family-generic-complex,font-pitch-complex,font-charset-complex,font-style-name-complex,char-shading-value,script,rfc-language-tag
		text@theme-color,color-lum-mod,color-lum-off graphic@fill-theme-color,fill-color-lum-mod,fill-color-lum-off paragraph@background-transparency page-layout@print-orientation`,
		"These describe a font, or repeat what is beside them."},
	{`paragraph@orphans,widows,text-autospace,punctuation-wrap,line-break,number-lines,line-number,font-independent-line-spacing,snap-to-layout-grid,vertical-align
		paragraph@hyphenation-ladder-count,tab-stop-distance,writing-mode-automatic,register-true
		text@hyphenation-remain-char-count,hyphenation-push-char-count,hyphenation-no-caps,hyphenation-no-last-word,hyphenation-word-char-count,hyphenation-zone`,
		"These tune how lines and pages break. LibreOffice writes its own values."},
	{`@writing-mode=lr-tb @writing-mode=page @shadow=none @justify-single-word,auto-text-indent,text-blinking,fit-to-contour,wrap-contour,draw-aspect,mirror-horizontal,mirror-vertical=0 @page-number=auto
		@text-underline-width,text-overline-width=auto @text-underline-color,text-overline-color=font-color @text-overline-style,font-relief,text-emphasize,text-combine=none
		@text-underline-mode,text-overline-mode,text-line-through-mode=continuous @text-scale=100% @text-rotation-angle=0 @text-rotation-scale=line-height @join-border=1
		@padding-top,padding-right,padding-bottom,padding-left=0.0pt @background-color=transparent @keep-together=auto @border-model=separating @may-break-between-rows=1
		@value-type=string @calcext:value-type @layer=layout @layer=backgroundobjects @select-page=current @fixed=0 @editable,dont-balance-text-columns=0 @margin-left,margin-right=0.0pt
		@luminance,contrast,red,green,blue=0% @gamma,image-opacity=100% @color-inversion=0 @color-mode=standard @stroke-linejoin=round @stroke-linecap=butt @stroke-opacity=100%
		@background-size=full @num-format=1 @footnote-max-height,margin-gutter=0.0pt @mouse-visible=0 @show=replace @target-frame-name= @protected=0
		@background-size=border seq@dur=0s @node-type=main-sequence @node-type=timing-root seq? par? background-image? columns? forms? tracked-changes? settings? covered-table-cell? page-layout/footnote-sep`, "These are defaults."},
	{"a@style-name,visited-style-name notes-configuration@citation-style-name,citation-body-style-name,default-style-name,master-page-name",
		"These name the styles that an application gives links and notes."},
}

var abiwordRows = []noiseRow{
	{"abiword@version,fileformat,xid-max,template,styles,space history rdf ignoredwords authors @xid,author m[key] dc.format abiword.generator dc.date abiword.date_last_changed dc.creator metadata?",
		"A save sets these from the version, the clock and the user."},
	{"bookmark@id section@id,header,footer,header-even,footer-even,header-first,footer-first,header-last,footer-last @footnote-id,endnote-id,annotation-id,parentid l@id data? lists?",
		"These are ids that an application makes up."},
}
