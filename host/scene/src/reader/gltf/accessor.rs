//! Typed lists in a file's buffers, checked once and then read at any index.

use gltf::json::accessor::{ComponentType, sparse};
use gltf::json::{self, Index};

use super::document::Document;
use crate::{SceneError, limits};

/// A list of elements of `N` numbers each.
pub(super) struct Accessor<'a, const N: usize> {
    pub index: Index<json::Accessor>,
    pub count: usize,
    /// `None` if every element that is not replaced is zero.
    dense: Option<Elements<'a>>,
    /// Of a sparse accessor: the rising indices of the elements that are replaced, and their values.
    replaced: Option<(Vec<u32>, Elements<'a>)>,
    is_normalised: bool,
}

/// Bytes that are known to hold all the elements.
#[derive(Clone, Copy)]
struct Elements<'a> {
    bytes: &'a [u8],
    stride: usize,
    component: ComponentType,
}

impl<'a> Elements<'a> {
    fn new(
        view: &'a [u8],
        offset: u64,
        stride: Option<usize>,
        [count, components]: [usize; 2],
        component: ComponentType,
    ) -> Option<Self> {
        let size = components * component.size();
        let stride = stride.unwrap_or(size);
        let length = count.checked_sub(1).map_or(0, |last| last * stride + size);
        let bytes = view.get(usize::try_from(offset).ok()?..)?.get(..length)?;
        Some(Self { bytes, stride, component })
    }

    /// Section 3.11 of the specification gives the normalised values.
    #[inline]
    fn get<const N: usize>(&self, index: usize, is_normalised: bool) -> [f64; N] {
        let bytes = &self.bytes[index * self.stride..];
        let (halves, words) = (bytes.as_chunks().0, bytes.as_chunks().0);
        let read = |most: f64, number: &dyn Fn(usize) -> f64| {
            std::array::from_fn(|at| {
                if is_normalised { (number(at) / most).max(-1.0) } else { number(at) }
            })
        };
        match self.component {
            ComponentType::F32 => std::array::from_fn(|at| f32::from_le_bytes(words[at]).into()),
            ComponentType::U32 => std::array::from_fn(|at| u32::from_le_bytes(words[at]).into()),
            ComponentType::U16 => read(65535.0, &|at| u16::from_le_bytes(halves[at]).into()),
            ComponentType::I16 => read(32767.0, &|at| i16::from_le_bytes(halves[at]).into()),
            ComponentType::U8 => read(255.0, &|at| bytes[at].into()),
            ComponentType::I8 => read(127.0, &|at| bytes[at].cast_signed().into()),
        }
    }
}

impl<const N: usize> Accessor<'_, N> {
    /// `index` is below `count`. A number may be infinite or NaN.
    #[inline]
    pub fn get(&self, index: usize) -> [f64; N] {
        if let Some((indices, values)) = &self.replaced
            && let Ok(at) = indices.binary_search(&(index as u32))
        {
            return values.get(at, self.is_normalised);
        }
        self.dense.map_or([0.0; N], |dense| dense.get(index, self.is_normalised))
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = [f64; N]> {
        (0..self.count).map(|index| self.get(index))
    }

    /// Takes whole numbers as shares of their range, as some writers forget to say.
    pub fn normalised(self) -> Self {
        Self { is_normalised: true, ..self }
    }
}

impl Document<'_> {
    /// The elements of an accessor, without reading them.
    pub fn count(&self, index: Index<json::Accessor>) -> u64 {
        self.root.get(index).map_or(0, |accessor| accessor.count.0)
    }

    /// The numbers in each of them.
    pub fn components(&self, index: Index<json::Accessor>) -> usize {
        self.root.get(index).map_or(0, |accessor| accessor.type_.unwrap().multiplicity())
    }

    pub fn accessor_error(
        &self,
        index: Index<json::Accessor>,
        cause: impl Into<String>,
    ) -> SceneError {
        self.error(&format!("accessors[{index}]"), cause)
    }

    /// An accessor that must have at least `least` elements.
    pub fn accessor<const N: usize>(
        &self,
        index: Index<json::Accessor>,
        least: usize,
    ) -> Result<Accessor<'_, N>, SceneError> {
        let refuse = |cause: String| self.accessor_error(index, cause);
        let accessor =
            self.root.get(index).ok_or_else(|| refuse("there is no such accessor".into()))?;
        let (count, components, most) =
            (accessor.count.0, self.components(index), 3 * limits::TRIANGLES);
        if components != N {
            return Err(refuse(format!("its elements have a length of {components}, not {N}")));
        } else if count > most as u64 {
            return Err(refuse(format!("it has {count} elements, past the limit of {most}")));
        } else if count < least as u64 {
            return Err(refuse(format!("it has {count} elements where {least} are needed")));
        }
        let (count, component) = (count as usize, accessor.component_type.unwrap().0);
        let dense = accessor.buffer_view.map(|view| {
            let stride = self.root.buffer_views[view.value()].byte_stride.map(|stride| stride.0);
            let offset = accessor.byte_offset.unwrap_or_default().0;
            Elements::new(self.view(view)?, offset, stride, [count, N], component)
                .ok_or_else(|| refuse("it runs past the end of its bufferView".into()))
        });
        let replaced = accessor.sparse.as_ref().map(|sparse| {
            self.replaced(sparse, [count, N], component)?.ok_or_else(|| {
                refuse("its sparse data runs past its bufferView, or its indices do not rise within its count".into())
            })
        });
        Ok(Accessor {
            index,
            count,
            dense: dense.transpose()?,
            replaced: replaced.transpose()?,
            is_normalised: accessor.normalized,
        })
    }

    fn replaced(
        &self,
        sparse::Sparse { count: replaced, indices, values, .. }: &sparse::Sparse,
        [count, components]: [usize; 2],
        component: ComponentType,
    ) -> Result<Option<(Vec<u32>, Elements<'_>)>, SceneError> {
        let replaced = replaced.0.min(count as u64 + 1) as usize;
        let (view, kind) = (self.view(indices.buffer_view)?, indices.component_type.unwrap().0);
        let indices = Elements::new(view, indices.byte_offset.0, None, [replaced, 1], kind);
        let view = self.view(values.buffer_view)?;
        let values =
            Elements::new(view, values.byte_offset.0, None, [replaced, components], component);
        Ok(indices.zip(values).and_then(|(indices, values)| {
            let indices: Vec<_> =
                (0..replaced).map(|at| indices.get::<1>(at, false)[0] as u32).collect();
            let is_within = indices.last().is_none_or(|&last| (last as usize) < count);
            (is_within && indices.is_sorted_by(|a, b| a < b)).then_some((indices, values))
        }))
    }
}
